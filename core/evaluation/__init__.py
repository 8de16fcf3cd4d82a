"""Cases, versions, graders and the loop that runs them."""
