"""The simulated phone's UI toolkit: widgets, layout, gestures and painting."""
