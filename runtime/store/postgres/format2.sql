-- The alias and the functions have new names. A running replica of format 1 can
-- then neither read nor claim.
UPDATE toolgen_format SET version = 2;
ALTER TABLE toolgen_records RENAME COLUMN alias TO second_key;
DROP FUNCTION IF EXISTS toolgen_read, toolgen_write;

-- A connection keeps the plan of a statement until the table is next analysed. One
-- that was made for a small table would scan all of it, however fast it then grew.
-- So the table gets 128 empty pages, by a row on each, and keeps them.
ALTER TABLE toolgen_records SET (vacuum_truncate = false, fillfactor = 10);
INSERT INTO toolgen_records (key, version, shelf, written, data)
    SELECT lpad(n::text, 32, '0')::uuid, 0, 0, now(), repeat('x', 500)::bytea FROM generate_series(1, 128) n;
DELETE FROM toolgen_records WHERE key <= lpad('128', 32, '0')::uuid; -- no hash is so small
ALTER TABLE toolgen_records RESET (fillfactor);

-- The functions keep one plan each, and it must use the indexes even if it was
-- made while the table was empty. Hence their settings.

CREATE FUNCTION toolgen_read_2(keys uuid[], aliases uuid[]) RETURNS SETOF toolgen_records
LANGUAGE plpgsql STABLE ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
        SELECT * FROM toolgen_records WHERE key = ANY (keys)
        UNION ALL
        SELECT * FROM toolgen_records WHERE second_key = ANY (aliases);
END $$;

-- The arrays hold the deletions, then the updates, then the insertions. The
-- result is the time, or no row after a conflict, which changes nothing.
CREATE FUNCTION toolgen_write_2(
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
        SET version = w.version, shelf = w.shelf, written = statement_timestamp(),
            expires = statement_timestamp() + nullif(w.keep, 0) * interval '1 microsecond', data = w.data
        FROM unnest(keys[u:i-1], froms[u:i-1], versions[u:i-1], shelves[u:i-1], keeps[u:i-1], datas[u:i-1])
            w (key, replaces, version, shelf, keep, data)
        WHERE r.key = w.key AND r.version = w.replaces;
        GET DIAGNOSTICS changed = ROW_COUNT;
        IF changed <> updates THEN RAISE unique_violation; END IF;
    END IF;
    IF i <= cardinality(keys) THEN
        INSERT INTO toolgen_records (key, second_key, version, shelf, written, expires, data)
        SELECT w.key, w.alias, w.version, w.shelf, statement_timestamp(), statement_timestamp() + nullif(w.keep, 0) * interval '1 microsecond', w.data
        FROM unnest(keys[i:], aliases[i:], versions[i:], shelves[i:], keeps[i:], datas[i:])
            w (key, alias, version, shelf, keep, data);
    END IF;
    RETURN NEXT statement_timestamp();
EXCEPTION WHEN unique_violation THEN
    RETURN;
END $$;

CREATE FUNCTION toolgen_fail(code text, message text) RETURNS boolean
LANGUAGE plpgsql
AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = message;
END $$;
