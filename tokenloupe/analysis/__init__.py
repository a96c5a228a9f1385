"""Questions about several tokenizers, many texts or a whole vocabulary."""
