"""What teaching needs: the lesson's examples, pins and access to a shared dashboard."""
