"""A game drawn on a surface: none of its words or buttons is in the tree."""

from __future__ import annotations

from functools import partial

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.widget import INK, PAPER, Handler, Widget

_GOLD = "#ffc53d"
_SPOTS = ((0.15, 0.35), (0.85, 0.55), (0.35, 0.8))


class Game(App):
    package = "com.example.game"
    label = "Coin Hunt"
    icon = "star"
    color = "#d97a06"

    coins = 0
    reward_claimed = False

    def first_page(self) -> Board:
        return Board(self)

    @property
    def won(self) -> bool:
        return self.coins == len(_SPOTS)


class Board(Page[Game]):
    name = "board"
    started = False

    def build(self) -> Widget:
        surface = kit.stack(*self._scene(), class_name="android.view.SurfaceView", fill="#17204a", opaque=True)
        surface.pad = (24, 24)
        return kit.stack(surface)

    def _scene(self) -> list[Widget]:
        game = self.app
        if not self.started:
            return [_words("Coin Hunt", 44, 0.25), _words("Collect 3 coins to win", 18, 0.36), _key("Play", self._play)]
        if game.won and game.reward_claimed:
            return [_words("Reward claimed", 34, 0.3), _key("Play again", self._play)]
        if game.won:
            return [_words("You win!", 44, 0.3), _key("Claim reward", partial(setattr, game, "reward_claimed", True))]
        coin = _key("Coin", partial(setattr, game, "coins", game.coins + 1))
        coin.width, coin.height, coin.radius, coin.at = 96, 96, 48, _SPOTS[game.coins]
        return [_words(f"Score: {game.coins}", 26, 0.02), coin]

    def _play(self) -> None:
        self.started, self.app.coins, self.app.reward_claimed = True, 0, False


def _words(words: str, size: float, height: float) -> Widget:
    return kit.text(words, size=size, color=PAPER, bold=True, at=(0.5, height))


def _key(label: str, on_tap: Handler) -> Widget:
    return kit.button(label, on_tap, width=220, height=64, size=22, fill=_GOLD, color=INK, at=(0.5, 0.6))
