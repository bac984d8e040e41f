"""Child processes that do the slow work of documents while their parent goes on. They import little, to start fast.

`engine` and `printer` are the parent's side. `converting` and `printing` run in the children.
"""
