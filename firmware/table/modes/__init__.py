"""The modes of the table. One at a time takes the throws, obeys the commands and gives the view."""
