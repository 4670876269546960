"""Soft actor-critic, with twin critics and a learnt temperature."""
