"""Every kind of record beside drawers, one module each.

To add one, write a module here with `records(ctx, request, losses)`, which yields a `Record` for each that
the caller may see. The preview, the token, the erasure and the naming of what stays all follow from that.
"""
