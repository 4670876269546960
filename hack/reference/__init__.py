"""Generates the reference pages from the product's own models, commands and metric collectors."""

NOTICE = "<!-- Written by `make generate`. Do not edit. -->\n"
