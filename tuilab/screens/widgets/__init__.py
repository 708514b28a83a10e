"""Widgets that the screens share. All text of a user passes through `literal` on its way into one."""
