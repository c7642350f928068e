//! Parameters and results of the methods about Web Push. Each is about the device that calls it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Tongue;

/// The keys are in URL-safe base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PushSubscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
    /// The private VAPID key. A browser has one subscription, so the device makes this key and gives it to each host.
    pub vapid: String,
    pub gates: bool,
    pub completions: bool,
    pub language: Tongue,
}

/// `None` ends the pushes.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PushSet {
    pub subscription: Option<PushSubscription>,
}

/// Sends one push now, and fails if the push service does not take it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PushTest {}

/// Never answered. While it is open, the person is looking at the app, and nothing is pushed to that device.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PushHold {}
