"""What outlasts a command: analyses, the cache of public data, and what `--open` hands over."""
