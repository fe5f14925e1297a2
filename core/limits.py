"""Every bound on size and count. `docs/limits.md` lists them for users."""

from uberbot.core.errors import BadInput

NAME_BYTES_MAX = 200
KEY_BYTES_MAX = 1024
TEXT_BYTES_MAX = 1 << 20
MACHINES_MAX = 250
BOTS_MAX = 1000
ROUTINES_MAX = 1000
QUERY_WORDS_MAX = 256
MATCHES_LISTED = 50
RUNS_LISTED_MAX = 1000
LISTED_MAX = 1000
ROOMS_MAX = 1000

MESSAGE_BYTES_MAX = 256 << 10
OPEN_MESSAGES_MAX = 100
ANSWER_CHARS_MAX = 1 << 18
TURNS_MAX = 1000
TURN_STEPS_MAX = 12
STEP_CALLS_MAX = 32
ATTEMPTS_MAX = 3
RETRY_AFTER_S_MAX = 60
MODEL_SILENCE_S = 120
MODEL_CALL_S_MAX = 1800
ROUTINE_CALLS_MAX = 4
NOTIFY_S_MAX = 60
FOLLOW_S_MAX = 30

PROMPT_CHARS_MAX = 48_000
PROMPT_CHARS_MIN = 1500
PROMPT_ENTRIES_MAX = 64
HANDOFF_ENTRIES = 20
PROMPT_MEMORY_KEYS_MAX = 4000
PROMPT_WORDS_MAX = 24
PROMPT_MATCHES_MAX = 50

THREADS_MAX = 100_000
THREAD_TITLE_CHARS_MAX = 300
THREAD_DETAIL_CHARS_MAX = 4000
THREAD_SILENT_S_MAX = 6 * 3600
THREAD_IDLE_S_MAX = 86400
THREAD_KEPT_S_MAX = 7 * 86400
APPROVAL_WAIT_S_MAX = 86400
PLANE_ROWS_MAX = 500
IDLE_ROWS_MAX = 50
LOOK_CHARS_SHOWN_MAX = 200
SIGN_IN_CODES_MAX = 16
SIGN_IN_S_MAX = 600
SIGNED_IN_S_MAX = 30 * 86400

PAGE_KEYS_MAX = 1000
PAGE_BYTES_MAX = 256 << 10
MAILBOX_MESSAGES_MAX = 1024
UNGREETED_CONNECTIONS_MAX = 8
ORIGINS_REMEMBERED_MAX = 16

FRAME_BYTES_MAX = 64 << 20
OUTBOX_FRAMES_MAX = 4096
PAIRING_BYTES_MAX = 16 << 10
HANDSHAKES_MAX = 64
HANDSHAKE_S_MAX = 10
ENDPOINTS_MAX = 8
REQUEST_BYTES_MAX = 32 << 20
REQUEST_VALUES_MAX = 10_000
CLIENTS_MAX = 200

SCENARIO_BYTES_MAX = 16 << 20
DURATION_S_MAX = 200 * 365 * 86400
SIMULATED_S_MAX = 10 * 366 * 86400


def checked_text(what: str, text: str, bytes_max: int = TEXT_BYTES_MAX) -> str:
    """`text`, if it can be stored and sent."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise BadInput(f"the {what} is not valid Unicode; save or type it as UTF-8") from None
    if size > bytes_max:
        raise BadInput(f"the {what} has {size:,} bytes, over the limit of {bytes_max:,}; shorten or split it")
    return text


def checked_name(what: str, name: str, bytes_max: int = NAME_BYTES_MAX) -> str:
    """`name`, if it is one visible line that can be stored and sent."""
    checked_text(what, name, bytes_max)
    if not name.strip() or any(char < " " or "\x7f" <= char <= "\x9f" for char in name):
        raise BadInput(f"the {what} {name!r} must be one line of visible text")
    return name


def checked_count(count: int) -> int:
    """`count`, if one answer may list that many."""
    if not 1 <= count <= LISTED_MAX:
        raise BadInput(f"the count must be from 1 to {LISTED_MAX:,}")
    return count
