-- The twin of package sqlite's schema, which explains each table. A test checks that they agree.
-- Text is collated by its bytes, as in SQLite and Go, whatever the database's locale.

CREATE TABLE players (
    id            BIGINT           PRIMARY KEY,
    device_hash   BYTEA            NOT NULL UNIQUE,
    state         TEXT COLLATE "C" NOT NULL,
    cause         TEXT COLLATE "C" NOT NULL,
    revision      BIGINT           NOT NULL,
    version       BIGINT           NOT NULL,
    queue         TEXT COLLATE "C" NOT NULL DEFAULT '',
    logic_version BIGINT           NOT NULL DEFAULT 0,
    hero_id       BIGINT           NOT NULL DEFAULT 0,
    rating        DOUBLE PRECISION NOT NULL DEFAULT 0,
    queued_at     BIGINT,
    data          TEXT COLLATE "C" NOT NULL DEFAULT '',
    no_bots       BOOLEAN          NOT NULL DEFAULT FALSE,
    no_backfill   BOOLEAN          NOT NULL DEFAULT FALSE,
    wishes        TEXT COLLATE "C",
    room_id       TEXT COLLATE "C" NOT NULL DEFAULT '',
    seat          TEXT COLLATE "C",
    disputed      BIGINT           NOT NULL DEFAULT 0,
    banned        BOOLEAN          NOT NULL DEFAULT FALSE,
    party_code    TEXT COLLATE "C" NOT NULL DEFAULT '',
    party         TEXT COLLATE "C",
    cooldown      TEXT COLLATE "C",
    private_room  TEXT COLLATE "C" NOT NULL DEFAULT '',
    CHECK ((party_code = '') = (party IS NULL)),
    CHECK (CASE state
        WHEN 'idle'       THEN queue =  '' AND room_id =  '' AND seat IS NULL
        WHEN 'queued'     THEN queue <> '' AND room_id =  '' AND seat IS NULL
        WHEN 'allocating' THEN queue <> '' AND room_id <> '' AND seat IS NULL
        WHEN 'matched'    THEN queue <> '' AND room_id <> '' AND seat IS NOT NULL
        ELSE FALSE
    END)
);

CREATE INDEX tickets ON players (queued_at) WHERE state = 'queued';
CREATE INDEX parties ON players (party_code) WHERE party_code <> '';
CREATE INDEX private_members ON players (private_room) WHERE private_room <> '';
CREATE INDEX bans ON players (id) WHERE banned;

CREATE TABLE queue_sizes (
    queue   TEXT COLLATE "C" PRIMARY KEY,
    tickets BIGINT           NOT NULL
);

CREATE FUNCTION count_tickets() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF old.state = 'queued' THEN
        UPDATE queue_sizes SET tickets = tickets - 1 WHERE queue = old.queue;
    END IF;
    IF new.state = 'queued' THEN
        INSERT INTO queue_sizes VALUES (new.queue, 1) ON CONFLICT (queue) DO UPDATE SET tickets = queue_sizes.tickets + 1;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER count_tickets AFTER UPDATE OF state, queue ON players FOR EACH ROW
    WHEN ((old.state = 'queued' OR new.state = 'queued') AND (old.state <> new.state OR old.queue <> new.queue))
    EXECUTE FUNCTION count_tickets();

CREATE TABLE profiles (
    player_id BIGINT           PRIMARY KEY,
    name      TEXT COLLATE "C" NOT NULL DEFAULT '',
    profile   TEXT COLLATE "C" NOT NULL DEFAULT '',
    account   TEXT COLLATE "C" NOT NULL DEFAULT ''
);

CREATE TABLE history (
    player_id BIGINT           NOT NULL,
    number    BIGINT           NOT NULL,
    at        BIGINT           NOT NULL,
    state     TEXT COLLATE "C" NOT NULL,
    cause     TEXT COLLATE "C" NOT NULL,
    queue     TEXT COLLATE "C" NOT NULL,
    room_id   TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (player_id, number)
);

CREATE TABLE rooms (
    id            TEXT COLLATE "C" NOT NULL UNIQUE,
    state         TEXT COLLATE "C" NOT NULL,
    version       BIGINT           NOT NULL,
    created_at    BIGINT           NOT NULL,
    ended_at      BIGINT,
    node_id       TEXT COLLATE "C" NOT NULL DEFAULT '',
    allocation_id TEXT COLLATE "C" NOT NULL DEFAULT '',
    flagged       BOOLEAN          NOT NULL DEFAULT FALSE,
    setup         TEXT COLLATE "C" NOT NULL,
    seats         TEXT COLLATE "C" NOT NULL,
    backfill      TEXT COLLATE "C",
    resume        TEXT COLLATE "C",
    attempts      TEXT COLLATE "C",
    result        TEXT COLLATE "C"
);

CREATE INDEX rooms_in_allocation ON rooms (id) WHERE state IN ('reserved', 'cancelling');
CREATE INDEX rooms_backfilling ON rooms (id) WHERE backfill IS NOT NULL;
CREATE INDEX rooms_by_node ON rooms (node_id, id) WHERE node_id <> '';
CREATE INDEX rooms_by_end ON rooms (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX rooms_unplayed ON rooms (state, ended_at) WHERE state IN ('void', 'rolled_back');
CREATE INDEX rooms_flagged ON rooms (ended_at) WHERE flagged;

CREATE TABLE checkpoints (
    room_id TEXT COLLATE "C" NOT NULL UNIQUE,
    epoch   BIGINT           NOT NULL,
    pieces  BIGINT           NOT NULL,
    bytes   BIGINT           NOT NULL,
    state   BYTEA
);

CREATE TABLE checkpoint_runs (
    room_id TEXT COLLATE "C" NOT NULL,
    start   BIGINT           NOT NULL,
    bytes   BIGINT           NOT NULL,
    data    BYTEA            NOT NULL,
    UNIQUE (room_id, start)
);

CREATE TABLE private_rooms (
    id            TEXT COLLATE "C" PRIMARY KEY,
    code          TEXT COLLATE "C" NOT NULL UNIQUE,
    queue         TEXT COLLATE "C" NOT NULL,
    logic_version BIGINT           NOT NULL,
    members       TEXT COLLATE "C" NOT NULL,
    created_at    BIGINT           NOT NULL,
    room_id       TEXT COLLATE "C" NOT NULL,
    ttl           BIGINT           NOT NULL,
    expires       BIGINT           NOT NULL
);

CREATE INDEX private_rooms_by_queue ON private_rooms (queue);
CREATE INDEX private_rooms_by_age ON private_rooms (created_at, id);
CREATE INDEX private_rooms_by_match ON private_rooms (room_id, expires, id);

CREATE TABLE replays (
    room_id TEXT COLLATE "C" NOT NULL UNIQUE,
    at      BIGINT           NOT NULL,
    data    BYTEA            NOT NULL
);

CREATE INDEX replays_by_age ON replays (at);

CREATE TABLE past_seats (
    player_id BIGINT           NOT NULL,
    room_id   TEXT COLLATE "C" NOT NULL,
    played    BOOLEAN          NOT NULL,
    PRIMARY KEY (player_id, room_id)
);

CREATE TABLE results (
    number  BIGINT           PRIMARY KEY,
    room_id TEXT COLLATE "C" NOT NULL
);

CREATE UNIQUE INDEX one_result_a_room ON results (room_id);

CREATE TABLE feed (
    id     BIGINT           PRIMARY KEY,
    last   BIGINT           NOT NULL,
    pruned BIGINT           NOT NULL
);

CREATE TABLE ladders (
    queue  TEXT COLLATE "C" PRIMARY KEY,
    ladder TEXT COLLATE "C" NOT NULL
);

CREATE TABLE ratings (
    player_id  BIGINT           NOT NULL,
    ladder     TEXT COLLATE "C" NOT NULL,
    rating     DOUBLE PRECISION NOT NULL,
    score      BIGINT,
    deviation  DOUBLE PRECISION NOT NULL DEFAULT 0,
    volatility DOUBLE PRECISION NOT NULL DEFAULT 0,
    games      BIGINT           NOT NULL,
    PRIMARY KEY (player_id, ladder)
);

CREATE INDEX leaderboards ON ratings (ladder, score, player_id) WHERE score IS NOT NULL;

CREATE TABLE score_counts (
    ladder  TEXT COLLATE "C" NOT NULL,
    shift   INTEGER          NOT NULL,
    bucket  BIGINT           NOT NULL,
    players BIGINT           NOT NULL,
    PRIMARY KEY (ladder, shift, bucket)
);

CREATE TABLE rating_changes (
    id        BIGINT           PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY,
    player_id BIGINT           NOT NULL,
    ladder    TEXT COLLATE "C" NOT NULL,
    change    DOUBLE PRECISION NOT NULL,
    cause     TEXT COLLATE "C" NOT NULL,
    room_id   TEXT COLLATE "C",
    at        BIGINT           NOT NULL
);

CREATE INDEX changes_by_player ON rating_changes (player_id);
CREATE UNIQUE INDEX one_change_a_room ON rating_changes (room_id, player_id) WHERE room_id IS NOT NULL;

CREATE TABLE actions (
    id        BIGINT           PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY,
    at        BIGINT           NOT NULL,
    kind      TEXT COLLATE "C" NOT NULL,
    reason    TEXT COLLATE "C" NOT NULL,
    player_id BIGINT           NOT NULL,
    room_id   TEXT COLLATE "C" NOT NULL,
    node_id   TEXT COLLATE "C" NOT NULL DEFAULT '',
    queue     TEXT COLLATE "C" NOT NULL,
    rating    TEXT COLLATE "C",
    name      TEXT COLLATE "C"
);

CREATE INDEX actions_by_player ON actions (player_id, id);
CREATE INDEX actions_by_room ON actions (room_id, id);
CREATE INDEX actions_by_kind ON actions (kind, id);
CREATE INDEX actions_by_age ON actions (at) WHERE kind <> 'ban';
-- Not on reason, which may be longer than an index entry can be.
CREATE INDEX action_reasons ON actions (id) WHERE reason <> '';

CREATE TABLE nodes (
    id       TEXT COLLATE "C" PRIMARY KEY,
    url      TEXT COLLATE "C" NOT NULL,
    instance TEXT COLLATE "C" NOT NULL,
    starts   BIGINT           NOT NULL,
    lost     BOOLEAN          NOT NULL,
    phase    TEXT COLLATE "C" NOT NULL DEFAULT '',
    silence  BIGINT,
    heard_at BIGINT           NOT NULL
);

CREATE TABLE sweeps (
    id       BIGINT           PRIMARY KEY,
    at       BIGINT           NOT NULL,
    listened BIGINT           NOT NULL
);

CREATE TABLE secrets (
    name  TEXT COLLATE "C" PRIMARY KEY,
    value TEXT COLLATE "C" NOT NULL
);

CREATE TABLE changes (
    number BIGINT           PRIMARY KEY,
    tag    BIGINT           NOT NULL,
    at     BIGINT           NOT NULL,
    entry  TEXT COLLATE "C" NOT NULL
);

CREATE TABLE lobbies (
    id         BIGINT           PRIMARY KEY,
    name       TEXT COLLATE "C" NOT NULL,
    started_at BIGINT           NOT NULL,
    heard_at   BIGINT           NOT NULL,
    heard      BIGINT           NOT NULL,
    reported   BIGINT           NOT NULL,
    configured BIGINT           NOT NULL,
    node_lease BIGINT           NOT NULL,
    stranded   BOOLEAN          NOT NULL,
    queues     TEXT COLLATE "C" NOT NULL
);

CREATE TABLE queue_leases (
    queue TEXT COLLATE "C" PRIMARY KEY,
    lobby BIGINT           NOT NULL,
    fence BIGINT           NOT NULL,
    since BIGINT           NOT NULL
);

-- The planner's statistics hold samples of each column, in which an erased player
-- would live on. It needs them only of these, which say nothing of a person.
DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT attrelid::regclass AS relation, attname FROM pg_attribute JOIN pg_class ON oid = attrelid
        WHERE relkind = 'r' AND attnum > 0 AND pg_class.xmin = pg_current_xact_id()::xid
        AND (atttypid = 'bytea'::regtype OR attname NOT IN ('state', 'kind', 'node_id', 'queue', 'ladder', 'banned', 'flagged', 'ended_at', 'private_room'))
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', c.relation, c.attname);
    END LOOP;
END $$;

-- Each step of a match leaves a dead row in these. By default they would wait until a fifth of the table is dead.
ALTER TABLE players SET (autovacuum_vacuum_scale_factor = 0.01);
ALTER TABLE rooms SET (autovacuum_vacuum_scale_factor = 0.01);

-- These are compressed or sealed already.
ALTER TABLE replays ALTER data SET STORAGE EXTERNAL;
ALTER TABLE checkpoints ALTER state SET STORAGE EXTERNAL;
ALTER TABLE checkpoint_runs ALTER data SET STORAGE EXTERNAL;
