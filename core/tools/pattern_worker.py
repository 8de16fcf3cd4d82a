"""The child process that tries a user's regular expression. See workers.py for how it is spoken to.

A pattern may backtrack for ever, and `re` lets no other thread run meanwhile.
"""

import faulthandler
import json
import re
import sys

if __name__ == "__main__":
    for line in sys.stdin.buffer:
        asked = json.loads(line)
        faulthandler.dump_traceback_later(asked["kill_after"], exit=True)
        reply: dict[str, object]
        try:
            reply = {"found": bool(re.search(asked["pattern"], asked["text"]))}
        except (re.error, OverflowError, RecursionError) as error:
            reply = {"error": str(error)}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)
