INSERT INTO toolgen_format VALUES (1);

-- Keys are hashes. As uuids they are compared faster than as byteas.
CREATE TABLE toolgen_records (
    key     uuid PRIMARY KEY,
    alias   uuid,
    version bigint NOT NULL,
    shelf   smallint NOT NULL,
    written timestamptz NOT NULL,
    expires timestamptz,
    data    bytea NOT NULL
);
CREATE UNIQUE INDEX toolgen_records_alias ON toolgen_records (alias) WHERE alias IS NOT NULL;
CREATE INDEX toolgen_records_shelf ON toolgen_records (shelf, key) WHERE shelf <> 0;
CREATE INDEX toolgen_records_expires ON toolgen_records (expires) WHERE expires IS NOT NULL;

-- The functions keep one plan each, and it must use the indexes even if it was
-- made while the table was empty. Hence their settings.

CREATE FUNCTION toolgen_read(keys uuid[], aliases uuid[]) RETURNS SETOF toolgen_records
LANGUAGE plpgsql STABLE ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
        SELECT * FROM toolgen_records WHERE key = ANY (keys)
        UNION ALL
        SELECT * FROM toolgen_records WHERE alias = ANY (aliases);
END $$;

-- The arrays hold the deletions, then the updates, then the insertions. The
-- result is the time, or no row after a conflict, which changes nothing.
CREATE FUNCTION toolgen_write(
    deletes int, updates int,
    keys uuid[], froms bigint[], versions bigint[], aliases uuid[], shelves smallint[], keeps bigint[], datas bytea[]
) RETURNS SETOF timestamptz
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET enable_hashjoin = off SET enable_mergejoin = off SET enable_material = off
AS $$
DECLARE
    u int := deletes + 1;           -- the first update
    i int := deletes + updates + 1; -- the first insertion
    changed bigint;
BEGIN
    IF deletes > 0 THEN
        DELETE FROM toolgen_records r
        USING unnest(keys[:u-1], froms[:u-1]) w (key, version)
        WHERE r.key = w.key AND r.version = w.version;
        GET DIAGNOSTICS changed = ROW_COUNT;
        IF changed <> deletes THEN RAISE unique_violation; END IF;
    END IF;
    IF updates > 0 THEN
        UPDATE toolgen_records r
        SET version = w.version, shelf = w.shelf, written = now(),
            expires = now() + nullif(w.keep, 0) * interval '1 microsecond', data = w.data
        FROM unnest(keys[u:i-1], froms[u:i-1], versions[u:i-1], shelves[u:i-1], keeps[u:i-1], datas[u:i-1])
            w (key, replaces, version, shelf, keep, data)
        WHERE r.key = w.key AND r.version = w.replaces;
        GET DIAGNOSTICS changed = ROW_COUNT;
        IF changed <> updates THEN RAISE unique_violation; END IF;
    END IF;
    IF i <= cardinality(keys) THEN
        INSERT INTO toolgen_records (key, alias, version, shelf, written, expires, data)
        SELECT w.key, w.alias, w.version, w.shelf, now(), now() + nullif(w.keep, 0) * interval '1 microsecond', w.data
        FROM unnest(keys[i:], aliases[i:], versions[i:], shelves[i:], keeps[i:], datas[i:])
            w (key, alias, version, shelf, keep, data);
    END IF;
    RETURN NEXT now();
EXCEPTION WHEN unique_violation THEN
    RETURN;
END $$;
