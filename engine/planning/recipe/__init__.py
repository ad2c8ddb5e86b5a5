"""The one setting to adopt: its setpoints, its operating ranges and its confirmation."""
