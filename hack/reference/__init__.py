"""The reference pages, from the same models, commands and collectors that the product runs on."""

NOTICE = "<!-- Written by `make generate`. Do not edit. -->\n"
