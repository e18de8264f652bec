//! Measures an app in a trace and says where its time went.
