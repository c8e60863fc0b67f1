"""The causes and costs of a system's errors."""
