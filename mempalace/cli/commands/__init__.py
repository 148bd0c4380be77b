"""Commands that are not one operation, such as those that serve or ask questions.

Each module is the command of its name. Its docstring is the help, `configure(parser)` adds its flags, and
`run(ctx, options)` returns its exit status. They are all imported at each start, so keep imports light.
"""
