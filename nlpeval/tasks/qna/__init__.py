"""MS MARCO question answering, by the official scorer's rules."""
