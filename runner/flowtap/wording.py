"""Actions in a few words, for people, for a model's history and for the keys of a lock file."""

from flowtap import actions
from flowtap.actions import Action, Aim, Described
from flowtap.screen.naming import quoted


def name_aim(aim: Aim) -> str:
    return aim.text if isinstance(aim, Described) else str(aim)


def say(action: Action) -> str:
    def part(preposition: str, aim: Aim | None) -> str:
        return f" {preposition} {name_aim(aim)}" if aim else ""

    def times(count: int) -> str:
        return f" {count} times" if count != 1 else ""

    match action:
        case actions.Tap():
            return f"tap {name_aim(action.target)}"
        case actions.DoubleTap():
            return f"double-tap {name_aim(action.target)}"
        case actions.LongPress():
            return f"long-press {name_aim(action.target)} for {action.duration_ms} ms"
        case actions.Find():
            return f"find {name_aim(action.target)}"
        case actions.Toggle():
            return f"turn {'on' if action.on else 'off'} {name_aim(action.target)}"
        case actions.TypeText(mode="clear"):
            return f"clear {name_aim(action.target) if action.target else 'the field'}"
        case actions.TypeText():
            verb = "append" if action.mode == "append" else "type"
            return f"{verb} {quoted(action.text)}{part('in', action.target)}"
        case actions.PressKey():
            return f"press {action.key.replace('_', ' ').title()}{part('in', action.target)}{times(action.times)}"
        case actions.HideKeyboard():
            return "hide the keyboard"
        case actions.Scroll():
            distance = f" by {action.distance} {action.unit}" if action.distance else ""
            return f"scroll {action.direction}{' to the end' if action.to_end else distance}{part('in', action.target)}"
        case actions.ScrollUntil():
            return f"scroll {action.direction}{part('in', action.target)} until {name_aim(action.shows)} shows"
        case actions.Swipe():
            verb = " ".join(filter(None, ["drag" if action.hold else "swipe", action.direction]))
            distance = f" by {action.distance_dp} dp" if action.distance_dp else ""
            return f"{verb}{distance}{part('from', action.target)}{part('to', action.to)}{times(action.times)}"
        case actions.Pinch():
            distance = f" by {action.distance_dp} dp" if action.distance_dp else ""
            return f"pinch {action.direction}{distance}{part('on', action.target)}"
        case actions.Wait():
            return f"wait {action.ms} ms"
        case actions.Launch():
            return f"open {action.app}"
        case actions.Terminate():
            return f"stop {action.app}"
        case actions.Install():
            return f"install {action.apk}"
        case actions.ClearData():
            return f"clear the data of {action.app}"
        case actions.Grant():
            return f"grant {', '.join(action.permissions)} to {action.app}"
