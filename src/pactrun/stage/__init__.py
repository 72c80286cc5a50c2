"""A job's base, its private view on top of that, the changes made in it, and their landing.

Steps never write to the user's tree. A landing changes exactly the planned paths, only from the
states that the plan names, and either finishes or is put back.
"""
