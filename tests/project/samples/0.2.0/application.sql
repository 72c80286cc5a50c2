PRAGMA application_id = 0;
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = delete;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE notes (id INTEGER PRIMARY KEY, author, body, archived);
INSERT INTO "notes" VALUES(1,'cy','Buy flour',1);
CREATE TABLE pact_credentials (
            hash TEXT PRIMARY KEY, kind TEXT NOT NULL, principal TEXT NOT NULL, terms TEXT NOT NULL,
            expires TEXT NOT NULL
        );
INSERT INTO "pact_credentials" VALUES('2934ef9da398dc9a4a5ec6484b74e81e1de78b0e6d135fd95a34f1bdc871980d','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-06T08:37:01.312110+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-30T08:37:01.311073+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','562eb8e39b3923dc7583a24a94ae9bbbbd7ec5051cd23de1f35b8cb278562702');
INSERT INTO "pact_events" VALUES(2,1,'plan/bffa34518a1e25ac',1,0,'plan.proposed','2026-12-30T08:37:01.374851+00:00','','{"v":2,"id":"bffa34518a1e25ac","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-30T08:37:01.353281Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"8d63dd2e03e8d6d6fb51616e81d99006090e03b6ab0343750fd2d0df2c64e344"}','a04f23b2dd5fd97cdff20b5282dcbdf2f5bffa5c10e982f60faa87460adeff17');
INSERT INTO "pact_events" VALUES(3,1,'plan/bffa34518a1e25ac',2,0,'plan.previewed','2026-12-30T08:37:01.380678+00:00','a04f23b2dd5fd97cdff20b5282dcbdf2f5bffa5c10e982f60faa87460adeff17','{"plan_hash":"16792c6712ba56966d293a2afd0a2219f56ecfe5e2932b64ed8184a60cc549ab","basis":"8d63dd2e03e8d6d6fb51616e81d99006090e03b6ab0343750fd2d0df2c64e344"}','da4c74328ad06c38802dedf41b567de99908ddde299a208e9a83f48ca34cb796');
INSERT INTO "pact_events" VALUES(4,1,'plan/bffa34518a1e25ac',3,0,'plan.approved','2026-12-30T08:37:01.416555+00:00','da4c74328ad06c38802dedf41b567de99908ddde299a208e9a83f48ca34cb796','{"plan_hash":"16792c6712ba56966d293a2afd0a2219f56ecfe5e2932b64ed8184a60cc549ab","basis":"8d63dd2e03e8d6d6fb51616e81d99006090e03b6ab0343750fd2d0df2c64e344","by":"person:ada","expires":"2026-12-30T08:52:01.416242Z"}','850ef2f30268b030a37264fbbae557c27609fcde57b3554b0f8da4ffe957c76e');
INSERT INTO "pact_events" VALUES(5,1,'plan/bffa34518a1e25ac',4,0,'commit.began','2026-12-30T08:37:01.463723+00:00','850ef2f30268b030a37264fbbae557c27609fcde57b3554b0f8da4ffe957c76e','{"plan_hash":"16792c6712ba56966d293a2afd0a2219f56ecfe5e2932b64ed8184a60cc549ab","basis":"8d63dd2e03e8d6d6fb51616e81d99006090e03b6ab0343750fd2d0df2c64e344"}','4ac04c9352380c6e1456c6599bbc234b60185e66243a04a2963e53415929401b');
INSERT INTO "pact_events" VALUES(6,1,'plan/bffa34518a1e25ac',5,0,'commit.applied','2026-12-30T08:37:01.463723+00:00','4ac04c9352380c6e1456c6599bbc234b60185e66243a04a2963e53415929401b','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','ce1aaa19918344bed188d4101a24f58230673b86bdb94345ee5a068dd4709580');
INSERT INTO "pact_events" VALUES(7,1,'plan/bffa34518a1e25ac',6,0,'commit.finished','2026-12-30T08:37:01.463723+00:00','ce1aaa19918344bed188d4101a24f58230673b86bdb94345ee5a068dd4709580','{}','879f03020a8748fcffe688a2281248c1f58e710d5038b6af629df9f7f8aa0577');
INSERT INTO "pact_events" VALUES(8,1,'plan/bffa34518a1e25ac',7,0,'commit.read_back','2026-12-30T08:37:01.478070+00:00','879f03020a8748fcffe688a2281248c1f58e710d5038b6af629df9f7f8aa0577','{"mismatches":[]}','0afc6e705ce35a1dff1de0f1a7824da5d3c93ef3a2f8d31afbef9e0baa081376');
INSERT INTO "pact_events" VALUES(9,1,'plan/bffa34518a1e25ac',8,0,'plan.receipt','2026-12-30T08:37:01.480500+00:00','0afc6e705ce35a1dff1de0f1a7824da5d3c93ef3a2f8d31afbef9e0baa081376','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi9iZmZhMzQ1MThhMWUyNWFjIiwiZGlnZXN0Ijp7InNoYTI1NiI6IjE2NzkyYzY3MTJiYTU2OTY2ZDI5M2EyYWZkMGEyMjE5ZjU2ZWNmZTVlMjkzMmI2NGVkODE4NGE2MGNjNTQ5YWIifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuL2JmZmEzNDUxOGExZTI1YWMiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vYmZmYTM0NTE4YTFlMjVhYyI6eyJzZXEiOjcsImhhc2giOiIwYWZjNmU3MDVjZTM1YTFkZmYxZGUwZjFhNzgyNGRhNWQzYzkzZWYzYTJmOGQzMWFmYmVmOWUwYmFhMDgxMzc2IiwiZXBvY2giOjB9fSwicGxhbiI6ImJmZmEzNDUxOGExZTI1YWMiLCJwbGFuX2hhc2giOiIxNjc5MmM2NzEyYmE1Njk2NmQyOTNhMmFmZDBhMjIxOWY1NmVjZmU1ZTI5MzJiNjRlZDgxODRhNjBjYzU0OWFiIiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0zMFQwODozNzowMS40NjM3MjNaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"wth4NoKT0zFPZ9QHwCBkieI+jkJwh4Gzaw8lMTVXY1K+H9Aj9mMK6zQp25bzTIHGEdXpfE+5sXB6IdibtIpxAQ=="}]}}','806257edc3035b1c6af90c3905a46933ab168901640b6404827536da21c8d70e');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(2);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','bffa34518a1e25ac','bffa34518a1e25ac');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('bffa34518a1e25ac-000000','2026-12-30T08:37:01.461470+00:00','{"id":"bffa34518a1e25ac-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, encrypted TEXT
        );
INSERT INTO "pact_plans" VALUES('bffa34518a1e25ac','agent:tidy-bot','archive_notes','read_back','2026-12-30T08:37:01.353281+00:00','gAAAAABrNMKtmu-rK2xhxvlX6PF1TWWNhxGNOKcDnZTHJlViSY_kpDmRD_-UtMuwXTv5twt-DO7FgLtWbpVsqQ6R3saZaA0fPk_QMfeakJLP85eCS5ooiQuQW5xg0kzPChKoyMsH55o9IR8UtCKvQOB39-ds7LznykcNZHNd25YAAB2wTw8AlZ9H-LK00h-Cd4sqjxkHFh4jrWZYnwAwKW2tiEjqfOyN9xS0cL0UXVNA1bOUOVzFXW6lY0iH3W-mc1GRsNrcEax9vwZid07PoS_AW2vs-JeEuV2i1hMoSqF3ljUO9myX0jDq0fowRQhL5s25niQPk4PLqlGR1ZlBLW8HN3hOHJA5aR5U6FddHQ7IiS-5FtawcLAU9PZ_ixQd3H15uG7YzWwYaPSCNzItHf4Sb3N2lzBRjCgG56ceGc11gccUDBSU-qEmVJuwD_Wsq7-2EB1RyG88vgydaFIokNGF7yFotQ-rTuu_bfV1nV87wek-n71QAdyhfSj_26jM0r5lkTKi5FNjZD-L03yWkycCZf7sAvFrCSv2GzMC7ukRiwrAbTO1TTTlCII-9gvuvNl2yTlGq9_9CB5g1KuX5lWWp1ij13epS91zGj68cstNZrG7bgW5CpOs4tCznHx7Ff44Z2SW4VQ-myHIUg9g03I1D-wboq-cEkpjnXGo4zUYU4y1scNuLIBRtrxkfZRZj0QsF1rgWpgl5RSOA5FW17MWX1VADPF9QoS8aC-3E9i_-KUDJm-81288jAqwoti0AWm9q4ERrVf9B-QmIvfgrQahKasaGv0kCl3cTPcFNxU6WXxJvYDDxU0DMBvJC0xItraWal7iHac7uQjPWZh2C0Pb5GZiKz5t-k12FH8lATNFK9E-MxYoDGhrntGo9SOzQlAftCKGc-ZxkGcISNSDeHDeE904hdJ5rAGKBPSUnZfGftInf2tTJ_nl74PPYtKDQVLg0cBDSChBrbCPw5LRPmadPYC87TGg40vustzRHRLCvnmVeDCwX9gmKs3K80gxBIT3HXzwnGfzcgFO3d1JKXhzFCtJ6-p3vJMCxW5R24mY8dk5o223y08VntlYhHJEPOnD0KaJqs3BEs_AHnEuwrTOqb_GDFqS--imM4D7f7TKy0ge-IBzrkjHiCAkwLrESFr9SyRi_TgR3fDNXmE33xxoywKtVPJN2aRX9L5kjGP_8-GL3V7sdfgweRMEqCNSo_zXm4KSKwhQkuJ3YGB9esgStZpxmgwasxhw9k6-g1TUEYwGGJ1-lY9tzkokHsKnXQcCSgCTKF79YFYLu5N1tT79TL3HAkMGSj0JMmL3_wOwLyatYUkoTVTgUspWuaVLCC1mFVr94sQ-qx0nWjVWEjpOY10wmCV6OA==');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'562eb8e39b3923dc7583a24a94ae9bbbbd7ec5051cd23de1f35b8cb278562702',0);
INSERT INTO "pact_streams" VALUES('plan/bffa34518a1e25ac',8,'806257edc3035b1c6af90c3905a46933ab168901640b6404827536da21c8d70e',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
CREATE INDEX pact_plans_by_state ON pact_plans (state, created);
COMMIT;
