"""A job as data: its records, the state that those fold into, the store, and the receipt."""
