"""`pact apps demo`: the admin pages of a company that does not exist, built on the public API."""
