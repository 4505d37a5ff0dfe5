"""The Home Assistant blueprint. Its allow-list is made from the appliance types, so the two cannot drift apart."""

import json
from importlib.resources import files
from string import Template

from devices.appliances import TYPES
from devices.confirmation import SHADES
from devices.feedback import KINDS
from devices.models import FORBIDDEN_DOMAINS
from devices.offer import BLUEPRINT_REVISION
from devices.televisions import OWN_ACTIONS


def blueprint(base_topic: str) -> str:
    permitted = permitted_actions()
    domains = dict.fromkeys(action.partition(".")[0] for action in permitted if action not in OWN_ACTIONS)
    # JSON is YAML, and keeps whatever is in the topic inside its quotes.
    return Template(files("devices").joinpath("blueprint.template.yaml").read_text("utf-8")).substitute(
        base_topic=json.dumps(base_topic, ensure_ascii=False),
        domains=json.dumps(list(domains)),
        forbidden=json.dumps(FORBIDDEN_DOMAINS),
        kinds=json.dumps(KINDS),
        shades=json.dumps(SHADES),
        own_actions=json.dumps(OWN_ACTIONS),
        revision=BLUEPRINT_REVISION,
        permitted="".join(
            f"\n    {action}: {{data: [{', '.join(sorted(keys))}], needs: {needs}}}"
            for action, (keys, needs) in permitted.items()
        ),
    )


def permitted_actions() -> dict[str, tuple[set[str], int]]:
    """Each action, with the data keys that it may carry and the feature bits of which the entity needs one."""
    permitted: dict[str, tuple[set[str], int]] = {
        "remote.send_command": ({"device", "delay_secs"}, 0),
        "webostv.button": ({"button"}, 0),
        "kodi.call_method": ({"method", "addonid"}, 0),
    }
    for kind in TYPES.values():
        for domain in kind.domains:
            for command in kind.commands.values():
                action = f"{'remote' if command.is_key else domain}.{command.action}"
                keys, needs = permitted.get(action, (set(), 0))
                keys |= {*command.data, *([command.value.key] if command.value else [])}
                permitted[action] = (keys, needs | command.needs)
    return dict(sorted(permitted.items()))
