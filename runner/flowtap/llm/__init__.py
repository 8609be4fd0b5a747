"""Model providers, retries and token counts."""
