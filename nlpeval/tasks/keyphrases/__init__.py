"""Key phrase extraction, by OpenKP's rules."""
