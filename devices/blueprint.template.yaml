blueprint:
  name: handcue bridge
  description: >-
    Lets handcue operate the entities that you pick here, and no others. Which gesture does what is set in handcue.
    Locks and alarms are always refused.
  domain: automation
  input:
    entities:
      name: Entities that gestures may operate
      description: Anyone who can publish to your MQTT broker can operate these too.
      selector:
        entity:
          multiple: true
          filter:
            - domain: $domains
    watched:
      name: Other entities that a gesture may depend on
      description: Optional. handcue is told their state, for the conditions of its mappings, and cannot operate them.
      default: []
      selector:
        entity:
          multiple: true
    base_topic:
      name: Base topic
      description: The word handcue, a slash, and the camera's name as handcue's page shows it.
      default: $base_topic
      selector:
        text:
    feedback_light:
      name: Feedback light
      description: Optional. It shows you from the sofa what handcue is doing.
      default: ""
      selector:
        entity:
          filter:
            - domain: light
    feedback_style:
      name: What the feedback light does
      default: blink
      selector:
        select:
          options:
            - {value: blink, label: "Blinks once, and is left as it was"}
            - {value: steady, label: "Stays on while handcue is awake (for a light with no other use)"}
            - {value: colour, label: "A colour for each appliance and each answer (for a light with no other use)"}
    feedback_notify:
      name: Toast on the TV
      description: Optional. A notify action or entity, such as notify.living_room_tv. It shows each gesture's answer.
      default: ""
      selector:
        text:
    feedback_action:
      name: Your own feedback action
      description: >-
        Optional. It runs for all feedback. Its templates have `kind` (wake, sleep, selected, level, done, missed,
        refused, confirm or locked), `text`, and the whole message as `feedback`.
      default: []
      selector:
        action:

# No appliance waits for another. handcue sends an entity its next command when the one before is done.
mode: parallel
max: 100

trigger_variables:
  typed_base: !input base_topic
  base: "{{ typed_base | trim | trim('/') }}"

variables:
  max_age: 3  # seconds from the gesture to its arrival
  max_wait: 4  # further seconds that handcue may have held it behind the entity's last command
  picked: !input entities
  allowed: "{{ [picked] if picked is string else picked }}"
  also_picked: !input watched
  watched: "{{ [also_picked] if also_picked is string else also_picked }}"
  feedback_light: !input feedback_light
  feedback_style: !input feedback_style
  feedback_notify: !input feedback_notify
  max_feedback: 20  # runs at once; feedback that hangs must leave room for commands
  # The light's hue for each answer that it only flashes.
  flashes: {done: 120, missed: 35, refused: 0, locked: 280}
  kinds: $kinds
  forbidden: $forbidden
  shades: $shades
  # Each action, the data keys that it may carry, and the supported_features bits of which the entity needs one.
  permitted:$permitted
  # Actions of an integration's own, for its media_player, with the only values that they may carry.
  own_actions: $own_actions
  # For `cycle` and `flip`: the attribute that the action sets, and the one that lists its options.
  settings:
    media_player.select_source: [source, source_list]
    media_player.volume_mute: [is_volume_muted]
    climate.set_hvac_mode: [hvac_mode, hvac_modes]
    climate.set_fan_mode: [fan_mode, fan_modes]
    vacuum.set_fan_speed: [fan_speed, fan_speed_list]
    fan.oscillate: [oscillating]
  # Actions that go one of two ways: the setting that decides, the action for when it is false, and for when it is true.
  toggles:
    toggle: [power, turn_on, turn_off]
    cover.toggle: [open, open_cover, close_cover]
    media_player.media_play_pause: [playing, media_play, media_pause]
  # The attributes that relative commands start from.
  followed: [temperature, target_temp_low, target_temp_high, fan_mode, source, is_volume_muted, fan_speed, oscillating,
    percentage, brightness, volume_level, current_position, min_temp, max_temp]

triggers:
  - {trigger: mqtt, id: command, topic: "{{ base }}/bridge/command"}
  - {trigger: mqtt, id: ping, topic: "{{ base }}/bridge/ping"}
  - {trigger: mqtt, id: announce, topic: "{{ base }}/status", payload: online}
  - {trigger: mqtt, id: announce, topic: homeassistant/status, payload: online}
  - {trigger: event, id: announce, event_type: automation_reloaded}
  - {trigger: mqtt, id: wake, topic: "{{ base }}/awake", payload: "ON"}
  - {trigger: mqtt, id: sleep, topic: "{{ base }}/awake", payload: "OFF"}
  - {trigger: mqtt, id: sleep, topic: "{{ base }}/status", payload: offline}
  - {trigger: mqtt, id: confirm, topic: "{{ base }}/confirm"}
  - {trigger: mqtt, id: feedback, topic: "{{ base }}/feedback"}
  - {trigger: state, id: state, entity_id: !input entities}
  - {trigger: state, id: state, entity_id: !input watched}

conditions:
  - >-
    {% if trigger.id == 'feedback' %}
      {% set it = trigger.payload_json if trigger.payload_json is defined and trigger.payload_json is mapping else {} %}
      {{ it.get('kind') in kinds and it.get('text') is string and this.attributes.get('current', 0) < max_feedback }}
    {% elif trigger.id in ['wake', 'sleep', 'confirm'] %} {{ this.attributes.get('current', 0) < 2 * max_feedback }}
    {% elif trigger.id != 'state' %} true
    {% elif trigger.entity_id.split('.')[0] in forbidden and trigger.entity_id not in watched %} false
    {% elif trigger.from_state is none or trigger.to_state is none %} true
    {% else %}
      {% set old, new = trigger.from_state, trigger.to_state %}
      {% set found = namespace(change=old.state != new.state) %}
      {% for key in followed + ['supported_features'] if old.attributes.get(key) != new.attributes.get(key) %}
        {% set found.change = true %}
      {% endfor %}
      {{ found.change }}
    {% endif %}

actions:
  - variables:
      cmd: "{{ trigger.payload_json if trigger.payload_json is defined and trigger.payload_json is mapping else {} }}"
      entity: "{{ trigger.entity_id if trigger.id == 'state' else cmd.get('entity_id') }}"
      reports: >-
        {% set all = namespace(told={}) %}
        {% for e in allowed + watched if (trigger.id == 'ping' or e == entity) and (e in watched or e.split('.')[0] not in forbidden) %}
          {% set it = trigger.to_state if trigger.id == 'state' else states[e] %}
          {% set told = {'status': 'unavailable' if it is none else it.state} %}
          {% if it is not none and e in allowed and it.domain not in forbidden %}
            {% set power = it.state not in ['off', 'standby'] %}
            {% set found = dict(it.attributes.items() | selectattr(0, 'in', followed) | list, power=power) %}
            {% set volume = found.get('volume_level') %}
            {% set more = {
              'climate': {'hvac_mode': it.state},
              'cover': {'open': it.state in ['open', 'opening'], 'position': found.get('current_position')},
              'media_player': {'playing': it.state == 'playing', 'volume': (100 * volume) | round | int if volume is number else none},
              'light': {'brightness': ((found.get('brightness') or 0) / 2.55) | round | int}} %}
            {% set told = dict(dict(found, **more.get(it.domain, {})), **told) %}
          {% endif %}
          {% set all.told = dict(all.told, **{e: told}) %}
        {% endfor %}
        {# Through JSON, because modes are enums. #}
        {{ all.told | to_json | from_json }}
      reported: "{{ reports.get(entity, {}) if entity is string else {} }}"

  - choose:
      - conditions: "{{ trigger.id == 'state' }}"
        sequence:
          - action: mqtt.publish
            data:
              topic: "{{ base }}/bridge/state"
              payload: "{{ {'entity_id': entity, 'state': reported} | to_json }}"
          - if: >-
              {{ entity not in allowed or trigger.to_state is none or (trigger.from_state is not none
                 and trigger.from_state.attributes.get('supported_features')
                 == trigger.to_state.attributes.get('supported_features')) }}
            then:
              - stop: Told the state

      - conditions: "{{ trigger.id == 'ping' }}"
        sequence:
          - action: mqtt.publish
            data:
              topic: "{{ base }}/bridge/result"
              payload: >-
                {{ {'id': cmd.get('id'), 'status': 'pong', 'now': now().timestamp(), 'states': reports,
                    'utc_offset': now().utcoffset().total_seconds()} | to_json }}
          - if: "{{ not cmd.get('announce') }}"
            then:
              - stop: Told the time

      # What was published supplies text and numbers. It never names an action or an entity.
      - conditions: "{{ trigger.id == 'feedback' }}"
        sequence:
          - variables:
              feedback: "{{ cmd }}"
              kind: "{{ cmd['kind'] }}"
              text: "{{ cmd['text'][:200] }}"
              notify: "{{ feedback_notify | trim if feedback_notify is string else '' }}"
              coloured: "{{ feedback_style == 'colour' and feedback_light is string and feedback_light.startswith('light.') }}"
              resting: "{{ [cmd['hue'] % 360, 100] if cmd.get('hue') is number else [0, 0] }}"
          - parallel:
              - if: "{{ coloured and kind == 'sleep' }}"
                then:
                  - {action: light.turn_off, target: {entity_id: "{{ feedback_light }}"}}
              - if: "{{ coloured and kind != 'sleep' }}"
                then:
                  - action: light.turn_on
                    target: {entity_id: "{{ feedback_light }}"}
                    data:
                      hs_color: "{{ [flashes[kind], 100] if kind in flashes else [50, 100] if kind == 'confirm' else resting }}"
                      brightness_pct: >-
                        {{ [[cmd['percent'], 5] | max, 100] | min if kind == 'level' and cmd.get('percent') is number
                           else 100 if kind in flashes or kind == 'confirm' else 40 }}
              - if: "{{ coloured and kind != 'sleep' and (kind in flashes or kind == 'confirm' or cmd.get('awake') is not true) }}"
                then:
                  - wait_for_trigger: [{trigger: mqtt, topic: "{{ base }}/feedback"}]
                    timeout: "{{ 5 if kind == 'confirm' else 0.7 }}"
                  - if: "{{ not wait.completed }}"
                    then:
                      - action: "light.turn_{{ 'on' if cmd.get('awake') is true else 'off' }}"
                        target: {entity_id: "{{ feedback_light }}"}
                        data: "{{ {'hs_color': resting, 'brightness_pct': 40} if cmd.get('awake') is true else {} }}"
              # A TV queues its toasts, so it gets answers and no levels.
              - if: "{{ notify is match('notify[.][a-z0-9_]+$$') and kind not in ['wake', 'sleep', 'level'] }}"
                then:
                  - action: "{{ notify if states[notify] is none else 'notify.send_message' }}"
                    data: "{{ dict({'message': cmd['text'][:200]}, **({} if states[notify] is none else {'entity_id': notify})) }}"
                    continue_on_error: true
              - sequence: !input feedback_action
          - stop: Gave feedback

      - conditions: "{{ trigger.id in ['wake', 'sleep', 'confirm'] }}"
        sequence:
          # The colours follow the feedback, but a daemon that dies sends none.
          - if: >-
              {{ feedback_light is string and feedback_light.startswith('light.')
                 and (feedback_style != 'colour' or trigger.id == 'sleep') }}
            then:
              - if: "{{ feedback_style != 'blink' and trigger.id != 'confirm' }}"
                then:
                  - action: "light.turn_{{ 'on' if trigger.id == 'wake' else 'off' }}"
                    target: {entity_id: "{{ feedback_light }}"}
                else:
                  - if: "{{ trigger.id != 'sleep' }}"
                    then:
                      # Not two toggles: a light that reports late would be left the wrong way.
                      - variables:
                          lit: "{{ is_state(feedback_light, 'on') }}"
                      - action: "light.turn_{{ 'off' if lit else 'on' }}"
                        target: {entity_id: "{{ feedback_light }}"}
                        continue_on_error: true
                      - delay: {milliseconds: 300}
                      - action: "light.turn_{{ 'on' if lit else 'off' }}"
                        target: {entity_id: "{{ feedback_light }}"}
          - stop: Gave feedback

  - if: "{{ trigger.id != 'command' }}"
    then:
      - action: mqtt.publish
        data:
          topic: "{{ base }}/bridge/entities"
          retain: true
          payload: >-
            {% set found = namespace(all=[], beside=none) %}
            {% for e in allowed if e.split('.')[0] not in forbidden %}
              {% set entry, device = config_entry_id(e), device_id(e) %}
              {% set members = state_attr(e, 'entity_id') or [] %}
              {% set found.beside = none %}
              {% for other in (device_entities(device) if device else []) + members | list if other != e %}
                {% set domain, class = other.split('.')[0], state_attr(other, 'device_class') %}
                {% if (domain == 'lock' or class == 'lock') and 'child' not in other %} {% set found.beside = 'lock' %}
                {% elif class in ['door', 'gate'] %} {% set found.beside = class %}
                {% elif class in ['garage', 'garage_door'] %} {% set found.beside = 'garage door' %}
                {% elif domain == 'cover' and class not in shades and not e.startswith('cover.') %}
                  {% set found.beside = 'cover that may be a door' %}
                {% endif %}
              {% endfor %}
              {% set found.all = found.all + [{
                'entity_id': e,
                'name': state_attr(e, 'friendly_name') or e,
                'features': (state_attr(e, 'supported_features') or 0) | int,
                'device_class': state_attr(e, 'device_class'),
                'integration': config_entry_attr(entry, 'domain') if entry else none,
                'device': device,
                'beside': found.beside,
                'group': e.startswith('light.') and (members | count > 0 or state_attr(e, 'is_hue_group') is true
                                                     or state_attr(e, 'group_entities') is not none),
                'members': members | select('match', '(switch|input_boolean|button|input_button)[.]') | list}] %}
            {% endfor %}
            {{ {'version': 1, 'blueprint': $revision, 'entities': found.all, 'watched': watched, 'actions': permitted} | to_json }}
      - stop: Announced the entities

  - variables:
      admission: >-
        {% set action, data = cmd.get('action'), cmd.get('data', {}) %}
        {% if action is not string or cmd.get('entity_id') is not string or data is not mapping
              or cmd.get('ts') is not number or cmd.get('waited', 0) is not number or cmd.get('assume', {}) is not mapping
              or data.get('step', 1) is not number or data.get('brightness_step_pct', 1) is not number
              or data.get('cycle', 1) not in [1, -1] or data.get('delay_secs', 0) != 0
              or data.get('volume_level', 0) is not number %} malformed
        {% elif not -max_age <= now().timestamp() - cmd['ts'] <= max_age + [cmd.get('waited', 0), max_wait] | min %} stale
        {# Sent before this automation was loaded or switched on: a retained replay. #}
        {% elif cmd['ts'] < as_timestamp(this.last_changed) %} stale
        {% elif cmd['entity_id'].split('.')[0] in forbidden %} forbidden
        {% elif cmd['entity_id'] not in allowed %} entity_not_allowed
        {# A scene can hold a lock's state. #}
        {% elif (state_attr(entity, 'entity_id') or []) | select('match', '(' ~ forbidden | join('|') ~ ')[.]') | list %} forbidden
        {% elif action not in permitted or entity.split('.')[0] != ('media_player' if action in own_actions else action.split('.')[0]) %} action_not_allowed
        {% elif data | reject('in', permitted[action]['data']) | list %} data_not_allowed
        {% elif action in own_actions and (own_actions[action] | first not in data
              or data[own_actions[action] | first] not in own_actions[action].values() | first) %} data_not_allowed
        {% elif data.get('media_content_type', 'app') not in ['app', 'cast', 'channel'] %} data_not_allowed
        {% elif states[entity] is none or is_state(entity, 'unavailable') %} unavailable
        {% else %} accepted
        {% endif %}
      features: "{{ (state_attr(entity, 'supported_features') or 0) | int if admission == 'accepted' else 0 }}"

      # A relative command starts from the present setting. Under `assume` handcue gives the settings that it has asked
      # for and the entity has yet to report. `asked` is what this command sets, and is none if it has nowhere to start.
      plan: >-
        {% if admission != 'accepted' %} {{ {} }}
        {% else %}
          {% set domain, verb = cmd['action'].split('.') %}
          {% set given, assumed = cmd.get('data', {}), cmd.get('assume', {}) %}
          {% set present = dict(reported, **assumed) %}
          {% set toggle = toggles.get(cmd['action'], toggles.get(verb)) %}
          {% set data, asked = given, given %}

          {% if 'step' in given and verb == 'media_seek' %}
            {# A player tells its position only now and then. #}
            {% set at, then = state_attr(entity, 'media_position'), state_attr(entity, 'media_position_updated_at') %}
            {% if at is number %}
              {% set at = at + given['step'] + (now().timestamp() - as_timestamp(then) if then and present['playing'] else 0) %}
              {% set data = {'seek_position': [[at, state_attr(entity, 'media_duration') or at] | min, 0] | max | round(1)} %}
            {% endif %}
            {% set asked = data if at is number else none %}

          {% elif 'volume_level' in given %}
            {% set asked = {'volume': (100 * given['volume_level']) | round | int} %}

          {% elif 'step' in given %}
            {% set lowest, highest = state_attr(entity, 'min_temp'), state_attr(entity, 'max_temp') %}
            {% set single, low, high = present.get('temperature'), present.get('target_temp_low'), present.get('target_temp_high') %}
            {% set ranged = low is number and high is number and (single is not number or present['hvac_mode'] == 'heat_cool') %}
            {% set low, high = (low, high) if ranged else (single, single) %}
            {% if low is number %}
              {# A range moves as a whole and keeps its width at a limit. A step never goes backward. #}
              {% set step = [[given['step'], [highest - high, 0] | max] | min, [lowest - low, 0] | min] | max %}
              {% set low, high = (low + step) | round(1), (high + step) | round(1) %}
              {% set data = {'target_temp_low': low, 'target_temp_high': high} if ranged else {'temperature': low} %}
            {% endif %}
            {% set asked = data if low is number else none %}

          {% elif 'cycle' in given %}
            {% set key, listed = settings[cmd['action']] %}
            {% set options = (state_attr(entity, listed) or []) | to_json | from_json | reject('eq', 'off') | list %}
            {% set at = options.index(present[key]) + given['cycle'] | int if present.get(key) in options else 0 %}
            {% set data = {key: options[at % options | length]} if options else none %}
            {% set asked = data %}

          {% elif 'flip' in given %}
            {% set key = settings[cmd['action']][0] %}
            {% set data = {key: not present.get(key)} %}
            {% set asked = data %}

          {% elif 'brightness_step_pct' in given %}
            {% set level = [[(present['brightness'] if present['power'] else 0) + given['brightness_step_pct'], 100] | min, 0] | max %}
            {% set data, asked = {'brightness_pct': level}, {'brightness': level, 'power': level > 0} %}

          {% elif 'brightness_pct' in given %}
            {% set asked = {'brightness': given['brightness_pct'], 'power': given['brightness_pct'] != 0} %}

          {% elif verb in ['increase_speed', 'decrease_speed'] %}
            {% set speeds = (100 / (state_attr(entity, 'percentage_step') or 1)) | round %}
            {% set speed = ((present.get('percentage') or 0) * speeds / 100) | round(0, 'ceil') %}
            {% set speed = [[speed + (1 if verb == 'increase_speed' else -1), speeds] | min, 0] | max %}
            {% set asked = {'percentage': (speed * 100 // speeds) | int} %}
            {% if 'percentage' in assumed %} {% set verb, data = 'set_percentage', asked %} {% endif %}

          {% elif toggle %}
            {% set key = toggle[0] %}
            {% set asked = {key: not present[key]} if key == 'power' else {} %}
            {# Home Assistant toggles from the reported state, and refuses a player or cover that goes only one way. #}
            {% set needs = permitted[cmd['action']]['needs'] %}
            {% if key in assumed or (domain in ['media_player', 'cover'] and features | bitwise_and(needs) != needs) %}
              {% set verb = toggle[2] if present[key] else toggle[1] %}
            {% endif %}

          {% elif verb in ['turn_on', 'turn_off'] and domain not in ['scene', 'script'] %}
            {% set asked = {'power': verb == 'turn_on'} %}
          {% endif %}

          {{ {'action': domain ~ '.' ~ verb, 'data': data,
              'asked': none if asked is none else dict(asked.items() | selectattr(0, 'in', reported) | list)} }}
        {% endif %}
      verdict: >-
        {% if admission != 'accepted' %} {{ admission }}
        {% elif permitted[plan['action']]['needs'] and not features | bitwise_and(permitted[plan['action']]['needs']) %} unsupported
        {% elif plan['asked'] is none %} cannot_step
        {% else %} accepted
        {% endif %}
  - action: mqtt.publish
    data:
      topic: "{{ base }}/bridge/result"
      payload: >-
        {{ dict({'id': cmd.get('id'), 'status': verdict, 'now': now().timestamp()},
                **({'state': reported, 'asked': plan['asked']} if verdict == 'accepted' else {})) | to_json }}
  - if: "{{ verdict != 'accepted' }}"
    then:
      - stop: Refused

  - continue_on_error: true
    sequence:
      - action: "{{ plan['action'] }}"
        target: {entity_id: "{{ entity }}"}
        data: "{{ plan['data'] }}"
      - action: mqtt.publish
        data:
          topic: "{{ base }}/bridge/result"
          payload: "{{ {'id': cmd.get('id'), 'status': 'done'} | to_json }}"
      - stop: Done

  # Some errors end the run before this, so `accepted` with nothing after it also means that it failed.
  - action: mqtt.publish
    data:
      topic: "{{ base }}/bridge/result"
      payload: "{{ {'id': cmd.get('id'), 'status': 'failed'} | to_json }}"
