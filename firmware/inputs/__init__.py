"""What sends commands to the table. The screen's and the phones' controls are with their outputs."""
