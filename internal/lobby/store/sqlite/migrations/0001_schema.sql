-- Times are Unix microseconds. Columns that the comments call JSON hold the
-- structs of package store.

-- A player's place is this one row, so no player can be in two.
CREATE TABLE players (
    id            INTEGER PRIMARY KEY,
    device_hash   BLOB    NOT NULL UNIQUE,
    state         TEXT    NOT NULL,
    cause         TEXT    NOT NULL,
    revision      INTEGER NOT NULL,
    version       INTEGER NOT NULL,
    queue         TEXT    NOT NULL DEFAULT '',
    logic_version INTEGER NOT NULL DEFAULT 0,
    hero_id       INTEGER NOT NULL DEFAULT 0,
    rating        REAL    NOT NULL DEFAULT 0,
    queued_at     INTEGER,
    data          TEXT    NOT NULL DEFAULT '', -- the ticket's, for the game
    no_bots       INTEGER NOT NULL DEFAULT 0,
    no_backfill   INTEGER NOT NULL DEFAULT 0,
    wishes        TEXT, -- JSON: the ticket's party, roles and pings
    room_id       TEXT    NOT NULL DEFAULT '',
    seat          TEXT, -- JSON, with the seat's key
    disputed      INTEGER NOT NULL DEFAULT 0, -- matches in which the player was flagged
    banned        INTEGER NOT NULL DEFAULT 0,
    party_code    TEXT    NOT NULL DEFAULT '',
    party         TEXT, -- JSON
    cooldown      TEXT, -- JSON
    private_room  TEXT    NOT NULL DEFAULT '',
    CHECK ((party_code = '') = (party IS NULL)),
    CHECK (CASE state
        WHEN 'idle'       THEN queue =  '' AND room_id =  '' AND seat IS NULL
        WHEN 'queued'     THEN queue <> '' AND room_id =  '' AND seat IS NULL
        WHEN 'allocating' THEN queue <> '' AND room_id <> '' AND seat IS NULL
        WHEN 'matched'    THEN queue <> '' AND room_id <> '' AND seat IS NOT NULL
        ELSE FALSE
    END)
) STRICT;

CREATE INDEX tickets ON players (queued_at) WHERE state = 'queued';
CREATE INDEX parties ON players (party_code) WHERE party_code <> '';
CREATE INDEX private_members ON players (private_room) WHERE private_room <> '';
CREATE INDEX bans ON players (id) WHERE banned;

-- Counting the tickets for each enqueue would cost as much as the queue is long.
CREATE TABLE queue_sizes (
    queue   TEXT    PRIMARY KEY,
    tickets INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER ticket_ends AFTER UPDATE OF state, queue ON players WHEN old.state = 'queued' BEGIN
    UPDATE queue_sizes SET tickets = tickets - 1 WHERE queue = old.queue;
END;

CREATE TRIGGER ticket_begins AFTER UPDATE OF state, queue ON players WHEN new.state = 'queued' BEGIN
    INSERT INTO queue_sizes VALUES (new.queue, 1) ON CONFLICT (queue) DO UPDATE SET tickets = tickets + 1;
END;

-- Apart from players, whose rows are rewritten at each step of a match.
CREATE TABLE profiles (
    player_id INTEGER PRIMARY KEY,
    name      TEXT    NOT NULL DEFAULT '',
    profile   TEXT    NOT NULL DEFAULT '', -- the operator's JSON
    account   TEXT    NOT NULL DEFAULT ''  -- the sub of the studio's JWT
) STRICT;

CREATE TABLE history (
    player_id INTEGER NOT NULL,
    number    INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    state     TEXT    NOT NULL,
    cause     TEXT    NOT NULL,
    queue     TEXT    NOT NULL,
    room_id   TEXT    NOT NULL,
    PRIMARY KEY (player_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE rooms (
    id            TEXT    NOT NULL UNIQUE,
    state         TEXT    NOT NULL,
    version       INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    ended_at      INTEGER,
    node_id       TEXT    NOT NULL DEFAULT '', -- of the attempt that counts
    allocation_id TEXT    NOT NULL DEFAULT '',
    flagged       INTEGER NOT NULL DEFAULT 0, -- its result has cheat flags
    setup         TEXT    NOT NULL, -- JSON
    seats         TEXT    NOT NULL, -- JSON
    backfill      TEXT,             -- JSON, while it has a vacant or a reserved seat
    resume        TEXT,             -- JSON, once a node saves it
    attempts      TEXT,             -- JSON
    result        TEXT              -- JSON
) STRICT;

CREATE INDEX rooms_in_allocation ON rooms (id) WHERE state IN ('reserved', 'cancelling');
CREATE INDEX rooms_backfilling ON rooms (id) WHERE backfill IS NOT NULL;
CREATE INDEX rooms_by_node ON rooms (node_id, id) WHERE node_id <> '';
CREATE INDEX rooms_by_end ON rooms (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX rooms_unplayed ON rooms (state, ended_at) WHERE state IN ('void', 'rolled_back');
CREATE INDEX rooms_flagged ON rooms (ended_at) WHERE flagged;

-- What the nodes have saved of live rooms, sealed: a log of pieces, and a state.
CREATE TABLE checkpoints (
    room_id TEXT    NOT NULL UNIQUE,
    epoch   INTEGER NOT NULL,
    pieces  INTEGER NOT NULL,
    bytes   INTEGER NOT NULL, -- of its runs
    state   BLOB
) STRICT;

-- The pieces of one update. A run replaces whatever the runs before it hold from its start on.
CREATE TABLE checkpoint_runs (
    room_id TEXT    NOT NULL,
    start   INTEGER NOT NULL,
    bytes   INTEGER NOT NULL,
    data    BLOB    NOT NULL,
    UNIQUE (room_id, start)
) STRICT;

CREATE TABLE private_rooms (
    id            TEXT    PRIMARY KEY,
    code          TEXT    NOT NULL UNIQUE,
    queue         TEXT    NOT NULL,
    logic_version INTEGER NOT NULL,
    members       TEXT    NOT NULL, -- JSON
    created_at    INTEGER NOT NULL,
    room_id       TEXT    NOT NULL, -- its live match, or ''
    ttl           INTEGER NOT NULL, -- microseconds
    expires       INTEGER NOT NULL  -- a reading of sweeps.listened
) STRICT;

CREATE INDEX private_rooms_by_queue ON private_rooms (queue);
CREATE INDEX private_rooms_by_age ON private_rooms (created_at, id);
CREATE INDEX private_rooms_by_match ON private_rooms (room_id, expires, id);

CREATE TABLE replays (
    room_id TEXT    NOT NULL UNIQUE,
    at      INTEGER NOT NULL,
    data    BLOB    NOT NULL
) STRICT;

CREATE INDEX replays_by_age ON replays (at);

-- The players of rooms that have ended.
CREATE TABLE past_seats (
    player_id INTEGER NOT NULL,
    room_id   TEXT    NOT NULL,
    played    INTEGER NOT NULL, -- the room was once active
    PRIMARY KEY (player_id, room_id)
) STRICT, WITHOUT ROWID;

-- The rooms that were played, numbered in the order in which their ends were committed.
CREATE TABLE results (
    number  INTEGER PRIMARY KEY,
    room_id TEXT    NOT NULL
) STRICT;

CREATE UNIQUE INDEX one_result_a_room ON results (room_id);

-- One row: results holds every number above pruned, up to last.
CREATE TABLE feed (
    id     INTEGER PRIMARY KEY,
    last   INTEGER NOT NULL,
    pruned INTEGER NOT NULL
) STRICT;

-- A ladder is one queue's ratings on one scale. This is the one that each queue's tickets were rated on.
CREATE TABLE ladders (
    queue  TEXT PRIMARY KEY,
    ladder TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE ratings (
    player_id  INTEGER NOT NULL,
    ladder     TEXT    NOT NULL,
    rating     REAL    NOT NULL,
    score      INTEGER, -- the rating in hundredths; NULL keeps a banned player off the leaderboard
    deviation  REAL    NOT NULL DEFAULT 0,
    volatility REAL    NOT NULL DEFAULT 0,
    games      INTEGER NOT NULL,
    PRIMARY KEY (player_id, ladder)
) STRICT, WITHOUT ROWID;

CREATE INDEX leaderboards ON ratings (ladder, score, player_id) WHERE score IS NOT NULL;

-- How many of a ladder's scores, shifted right by so many bits, equal the bucket.
CREATE TABLE score_counts (
    ladder  TEXT    NOT NULL,
    shift   INTEGER NOT NULL,
    bucket  INTEGER NOT NULL,
    players INTEGER NOT NULL,
    PRIMARY KEY (ladder, shift, bucket)
) STRICT, WITHOUT ROWID;

-- A rating is the sum of its changes, the first of which is where it began.
CREATE TABLE rating_changes (
    id        INTEGER PRIMARY KEY,
    player_id INTEGER NOT NULL,
    ladder    TEXT    NOT NULL,
    change    REAL    NOT NULL,
    cause     TEXT    NOT NULL,
    room_id   TEXT,
    at        INTEGER NOT NULL
) STRICT;

CREATE INDEX changes_by_player ON rating_changes (player_id);
CREATE UNIQUE INDEX one_change_a_room ON rating_changes (room_id, player_id) WHERE room_id IS NOT NULL;

-- What operators did.
CREATE TABLE actions (
    id        INTEGER PRIMARY KEY,
    at        INTEGER NOT NULL,
    kind      TEXT    NOT NULL,
    reason    TEXT    NOT NULL,
    player_id INTEGER NOT NULL, -- or 0
    room_id   TEXT    NOT NULL,
    node_id   TEXT    NOT NULL DEFAULT '',
    queue     TEXT    NOT NULL,
    rating    TEXT,             -- JSON
    name      TEXT              -- JSON
) STRICT;

CREATE INDEX actions_by_player ON actions (player_id, id);
CREATE INDEX actions_by_room ON actions (room_id, id);
CREATE INDEX actions_by_kind ON actions (kind, id);
CREATE INDEX actions_by_age ON actions (at) WHERE kind <> 'ban';
CREATE INDEX action_reasons ON actions (reason) WHERE reason <> '';

CREATE TABLE nodes (
    id       TEXT    PRIMARY KEY,
    url      TEXT    NOT NULL,
    instance TEXT    NOT NULL,
    starts   INTEGER NOT NULL,
    lost     INTEGER NOT NULL,
    phase    TEXT    NOT NULL DEFAULT '', -- or draining or stopped, for this start
    silence  INTEGER, -- microseconds; NULL if heard since the last sweep
    heard_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- One row: when a lobby last swept, and the microseconds that all sweeps have counted.
CREATE TABLE sweeps (
    id       INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL,
    listened INTEGER NOT NULL
) STRICT;

-- These three are for lobbies that share a database. On SQLite only the simulator's do.

-- What the last commits changed, numbered without a gap.
CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    tag    INTEGER NOT NULL, -- random
    at     INTEGER NOT NULL, -- a reading of sweeps.listened
    entry  TEXT    NOT NULL  -- JSON
) STRICT;

CREATE TABLE lobbies (
    id         INTEGER PRIMARY KEY,
    name       TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    heard_at   INTEGER NOT NULL,
    heard      INTEGER NOT NULL, -- readings of sweeps.listened
    reported   INTEGER NOT NULL,
    configured INTEGER NOT NULL, -- a number of changes
    node_lease INTEGER NOT NULL, -- microseconds
    stranded   INTEGER NOT NULL,
    queues     TEXT    NOT NULL  -- JSON
) STRICT;

CREATE TABLE queue_leases (
    queue TEXT    PRIMARY KEY,
    lobby INTEGER NOT NULL, -- or 0
    fence INTEGER NOT NULL, -- a number of changes
    since INTEGER NOT NULL  -- a reading of sweeps.listened
) STRICT, WITHOUT ROWID;

CREATE TABLE secrets (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
