"""Reading files as people save them, writing them safely, and the checked download."""
