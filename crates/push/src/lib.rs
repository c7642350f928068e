//! Tells a paired browser of gates and completions, through Web Push.
