"""Takes a large module through its passes a few functions at a time, on every processor.

A batch stays in the processor's cache from parsing to printing, and its memory is then used again.
The text is that of running each pass on the whole module. Whenever that is in doubt, or the job
fails, the attempt is abandoned, and the caller does the job in the plain way.
"""
