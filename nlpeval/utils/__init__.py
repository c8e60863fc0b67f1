"""Small helpers that know nothing about evaluation."""
