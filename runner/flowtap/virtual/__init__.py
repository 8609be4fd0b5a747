"""A simulated Android phone, reached over ADB on loopback."""

from flowtap.virtual.device import VirtualDevice, VirtualServer
from flowtap.virtual.faults import Fault, Faults
from flowtap.virtual.latencies import INSTANT, REALISTIC, Latencies
from flowtap.virtual.phone import Phone

__all__ = ["INSTANT", "REALISTIC", "Fault", "Faults", "Latencies", "Phone", "VirtualDevice", "VirtualServer"]
