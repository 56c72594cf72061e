-- The limit on how many runs of one key are under way, and the queue behind it. All of these need `lock_ties`.

CREATE FUNCTION count_seated(of_flow bytea, of_key bytea) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM seats WHERE key = of_key AND flow = of_flow AND standing = 1);
END $$;

-- Whether a newcomer would be seated at once.
CREATE FUNCTION has_room(of_flow bytea, of_key bytea, most bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN count_seated(of_flow, of_key) < most
        AND NOT EXISTS (SELECT FROM seats WHERE key = of_key AND flow = of_flow AND standing = 0);
END $$;

-- Says whether the run may go on, which one that needs no seat may.
CREATE FUNCTION rejoin(comer uuid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_seated boolean;
BEGIN
    UPDATE seats SET place = DEFAULT, standing = has_room(flow, key, quota)::integer WHERE run = comer
    RETURNING standing = 1 INTO is_seated;
    RETURN coalesce(is_seated, true);
END $$;

-- Gives the runs that are seated in its place.
CREATE FUNCTION leave_seat(leaver uuid, may_return boolean) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    line record;
    foremost record;
    seated uuid[];
BEGIN
    IF may_return THEN
        UPDATE seats SET standing = 2 WHERE run = leaver RETURNING flow, key INTO line;
    ELSE
        DELETE FROM seats WHERE run = leaver RETURNING flow, key INTO line;
    END IF;
    LOOP
        SELECT run, quota INTO foremost FROM seats WHERE key = line.key AND flow = line.flow AND standing = 0
        ORDER BY place LIMIT 1;
        EXIT WHEN NOT FOUND OR count_seated(line.flow, line.key) >= foremost.quota;
        UPDATE seats SET standing = 1 WHERE run = foremost.run;
        UPDATE live_runs SET status = 1 WHERE id = foremost.run AND +status = 0;
        seated := seated || foremost.run;
    END LOOP;
    RETURN seated;
END $$;
