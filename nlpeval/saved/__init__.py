"""Saved analyses. Every later release must read what these modules write: see `docs/saving.md`."""
