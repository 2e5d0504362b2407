"""Everyday rolls. Text becomes one expression tree, which gives the slots, the outcome and the exact odds."""
