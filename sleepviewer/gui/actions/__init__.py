"""What the menus and keys do. A module holds one menu's worth of commands."""
