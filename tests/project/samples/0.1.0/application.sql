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
INSERT INTO "pact_credentials" VALUES('90dc5acd1b61ad47534bedf514baf01a787cd49002f7b2206756bb2fdd05dc3c','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-01T15:12:33.793822+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-25T15:12:33.791866+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','65c332361fea6fb26f7397d705bc98b69f7475bbc8c732c44bb03cc019e5041f');
INSERT INTO "pact_events" VALUES(2,1,'plan/d1a492f96f0bbd45',1,0,'plan.proposed','2026-12-25T15:12:33.859534+00:00','','{"v":1,"id":"d1a492f96f0bbd45","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-25T15:12:33.831163Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"9038aaa975c6eac96639ca092ccba27d349658a4fc735c9c2d3a5b4f646f40a4"}','8f77101f841100d14d485fcfb641285781dd1bb72233ad25cf546eb77fa47c68');
INSERT INTO "pact_events" VALUES(3,1,'plan/d1a492f96f0bbd45',2,0,'plan.previewed','2026-12-25T15:12:33.864371+00:00','8f77101f841100d14d485fcfb641285781dd1bb72233ad25cf546eb77fa47c68','{"plan_hash":"e2e877ef22e8c7cf074fb51751cee62021204c980d36ef85482655cc06ab1619","basis":"9038aaa975c6eac96639ca092ccba27d349658a4fc735c9c2d3a5b4f646f40a4"}','8e0e7dcd541b8a4b59ad7da27d4491ce0cd841af7b2b6215651a2de6543e2094');
INSERT INTO "pact_events" VALUES(4,1,'plan/d1a492f96f0bbd45',3,0,'plan.approved','2026-12-25T15:12:33.892407+00:00','8e0e7dcd541b8a4b59ad7da27d4491ce0cd841af7b2b6215651a2de6543e2094','{"plan_hash":"e2e877ef22e8c7cf074fb51751cee62021204c980d36ef85482655cc06ab1619","basis":"9038aaa975c6eac96639ca092ccba27d349658a4fc735c9c2d3a5b4f646f40a4","by":"person:ada","expires":"2026-12-25T15:27:33.892178Z"}','d161d27d19d77f76460278b0685828a8c134d006becb5cf594d19412f3e1385a');
INSERT INTO "pact_events" VALUES(5,1,'plan/d1a492f96f0bbd45',4,0,'commit.began','2026-12-25T15:12:33.925077+00:00','d161d27d19d77f76460278b0685828a8c134d006becb5cf594d19412f3e1385a','{"plan_hash":"e2e877ef22e8c7cf074fb51751cee62021204c980d36ef85482655cc06ab1619","basis":"9038aaa975c6eac96639ca092ccba27d349658a4fc735c9c2d3a5b4f646f40a4"}','9147345889177ec6f22771f526dd5feeaf09b60bdfd6d9534562e4bfa1fee38a');
INSERT INTO "pact_events" VALUES(6,1,'plan/d1a492f96f0bbd45',5,0,'commit.applied','2026-12-25T15:12:33.925077+00:00','9147345889177ec6f22771f526dd5feeaf09b60bdfd6d9534562e4bfa1fee38a','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','178fcf500a1c259878d5800da695defb224ddeb34a140f2578f164c9d67f78ad');
INSERT INTO "pact_events" VALUES(7,1,'plan/d1a492f96f0bbd45',6,0,'commit.finished','2026-12-25T15:12:33.925077+00:00','178fcf500a1c259878d5800da695defb224ddeb34a140f2578f164c9d67f78ad','{}','ea25c618a2a6d92bf05aa32d4783f9e8cfcebbd9027e28d3a5425175e589003c');
INSERT INTO "pact_events" VALUES(8,1,'plan/d1a492f96f0bbd45',7,0,'commit.read_back','2026-12-25T15:12:33.940232+00:00','ea25c618a2a6d92bf05aa32d4783f9e8cfcebbd9027e28d3a5425175e589003c','{"mismatches":[]}','d7f17b5b102806d0dd5b11967c7e23fb489e277653dfc0fd6a46773b77f95f90');
INSERT INTO "pact_events" VALUES(9,1,'plan/d1a492f96f0bbd45',8,0,'plan.receipt','2026-12-25T15:12:33.942722+00:00','d7f17b5b102806d0dd5b11967c7e23fb489e277653dfc0fd6a46773b77f95f90','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi9kMWE0OTJmOTZmMGJiZDQ1IiwiZGlnZXN0Ijp7InNoYTI1NiI6ImUyZTg3N2VmMjJlOGM3Y2YwNzRmYjUxNzUxY2VlNjIwMjEyMDRjOTgwZDM2ZWY4NTQ4MjY1NWNjMDZhYjE2MTkifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuL2QxYTQ5MmY5NmYwYmJkNDUiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vZDFhNDkyZjk2ZjBiYmQ0NSI6eyJzZXEiOjcsImhhc2giOiJkN2YxN2I1YjEwMjgwNmQwZGQ1YjExOTY3YzdlMjNmYjQ4OWUyNzc2NTNkZmMwZmQ2YTQ2NzczYjc3Zjk1ZjkwIiwiZXBvY2giOjB9fSwicGxhbiI6ImQxYTQ5MmY5NmYwYmJkNDUiLCJwbGFuX2hhc2giOiJlMmU4NzdlZjIyZThjN2NmMDc0ZmI1MTc1MWNlZTYyMDIxMjA0Yzk4MGQzNmVmODU0ODI2NTVjYzA2YWIxNjE5Iiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0yNVQxNToxMjozMy45MjUwNzdaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"rHkCTDyicLIeL/5BHKeFMfr+PqxOXLflkjmV2gp3HV+eQZi5RSn6Xg7J4gypQjXeQHrrOvek4PM07qEiDF1KCQ=="}]}}','1fc9c0fa13c02de22afffb7f4ce702eae16d2edc1d13839d04ff5acc93452f85');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(1);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','d1a492f96f0bbd45','d1a492f96f0bbd45');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('d1a492f96f0bbd45-000000','2026-12-25T15:12:33.922808+00:00','{"id":"d1a492f96f0bbd45-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, sealed TEXT
        );
INSERT INTO "pact_plans" VALUES('d1a492f96f0bbd45','agent:tidy-bot','archive_notes','read_back','2026-12-25T15:12:33.831163+00:00','gAAAAABrLofhtRWAoGdgTd18HIvh-mhNTYqKLEQzcLySBdZuQRRk9PAz-lgrabzmn7-7eLZUqfMK7IjmyePoi87kB77eohVfqKUEHGgkXdJjExOtgXlPhnpQQc9m_LMfu6-Way3xnHFDCf5Udx1Dptrf39tIXj2BB7Y9ow7rwnE-GDK_NtW9RMfLYvy_New3t6IDapfk2nhF-iNNFl903hQ_rN5H6v17HxxM9lgnbIpbYWFPR8F7vIIfpgiK7oMY8Dk9kZ5_BE9HGwyviEmNu0Fwj8VD7Sm9ACfNOckp0Zru3C8nBCDiT06-eDJ3EDCT01qvQCq2ool6JWuX81roMWrPP0kPHXivGG215vtzFUK-xeqlqHNIOun-yYj2olHjD04scrcYY8HV5W8ZLpKAIm-Ra_3RXQZljbytf7tXMjESI6cebrR7IK7p1aUfWhFtvDfc7stIXf5z350fEeqd9OgjL7UQWIeuUTFXjOb6But9KW3rD4hAAYwnokZclAqOe7p7SaNoFwIKz5Gq7fdean7S4iBCFOl1HYWVXYIGJq9HHjmfxv3NCf-6omOXHMjteN8kPn_J0UYBsH1MpY388Acu0pCAPMEVEy-OIjlMYKByK6fQVfqrertlWYlselmakMDR1OtmkKZlnq93gI-hDmeKlieBXC1XyIgEIeSY97oe-pA-DC2_1ffdpOOf7nD_2QCdfs4-r3evgxRe0LcIUqn1URefAe49LGn655Febd4QpSCNGF4S0MWsJuucS1ggULp8oloMFd6LtgGY_FfMI6htDToZacvctEigfTNHyrchGMkitCU8c50tQrc-zdqoRXRsHZoQbJlZJSV7I1gEBOB4fKRQJtFZJ3mIGKEvD4KGxWIrHXwh8LwZrPCGbcN-g8C8C6aM64RS5ghDgMnaYMdUUgWfJ-4unNPv5N40T77-PgGAJgwtu8ij6iKMT198unOIbmH6VYF1urYHW-8v7L-_y4wKQ8xV3BKMqrzTrjOUlIdEwrottyt1h9pcKhUosVGAD5wTTsri');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'65c332361fea6fb26f7397d705bc98b69f7475bbc8c732c44bb03cc019e5041f',0);
INSERT INTO "pact_streams" VALUES('plan/d1a492f96f0bbd45',8,'1fc9c0fa13c02de22afffb7f4ce702eae16d2edc1d13839d04ff5acc93452f85',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
COMMIT;
