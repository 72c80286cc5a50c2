"""What people read about jobs: summaries, permissions, receipts, digests, audits, notices and traces."""
