"""Parsing YAML files into typed, validated flows."""
