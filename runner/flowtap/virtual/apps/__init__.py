"""The apps on the simulated phone."""

from flowtap.virtual.apps.browser import Browser
from flowtap.virtual.apps.game import Game
from flowtap.virtual.apps.lab import Lab
from flowtap.virtual.apps.launcher import Launcher
from flowtap.virtual.apps.settings import Settings
from flowtap.virtual.apps.shop import Shop
from flowtap.virtual.ui.app import App

BUILT_IN: tuple[type[App], ...] = (Launcher, Browser, Shop, Settings, Game, Lab)
