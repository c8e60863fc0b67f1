"""Widgets that edit the request or the view of an analysis page."""
