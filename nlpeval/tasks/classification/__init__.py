"""Classification: the tasks of GLUE and SuperGLUE (`glue`), and your own labels (`classify`)."""
