"""What outlasts a command: the cache of public data, and what `--open` hands over."""
