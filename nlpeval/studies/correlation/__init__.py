"""How well metrics track people's ratings."""
