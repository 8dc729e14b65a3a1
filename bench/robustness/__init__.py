"""What api_fuzz, parser_fuzz and limits share."""
