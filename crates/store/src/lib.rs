//! Appends events, views and receipts in one transaction.
