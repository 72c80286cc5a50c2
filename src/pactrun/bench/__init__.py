"""The experiment harness: does coordination change what two agents deliver together?

Hidden tests decide each trial. Every trial is appended to the results, however it went, and none is changed.
Scripted agents test the harness; their trials are labelled, and never pooled with those of real agents.
"""
