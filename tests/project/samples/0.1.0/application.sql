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
INSERT INTO "pact_credentials" VALUES('972b7cc66c4af21ef3ba01a6940081c3dfb43f3db12093c57795a76b444f5b01','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-01T14:41:18.483268+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-25T14:41:18.481786+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','b4eeeaa863e22909a4161d3c2f645b17e8ce699dc5fa25f02a4dff3d7ac6089f');
INSERT INTO "pact_events" VALUES(2,1,'plan/e355eec8522c5eda',1,0,'plan.proposed','2026-12-25T14:41:18.539721+00:00','','{"v":1,"id":"e355eec8522c5eda","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-25T14:41:18.516669Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"27d6516b3cec9fc53e13e6a81f6938112efdc0cca988acba346c0fa57c963203"}','ab8765d89e5891a4c9655f042175e33961b0162dae66778faa3ddba5eed3a962');
INSERT INTO "pact_events" VALUES(3,1,'plan/e355eec8522c5eda',2,0,'plan.previewed','2026-12-25T14:41:18.543406+00:00','ab8765d89e5891a4c9655f042175e33961b0162dae66778faa3ddba5eed3a962','{"plan_hash":"c756361213990ccfeeb1d9ed23d613de065af0b0c4e0e818d83eee5493e7e4e4","basis":"27d6516b3cec9fc53e13e6a81f6938112efdc0cca988acba346c0fa57c963203"}','c15aa2f758f98836cc3e6a1b3f75af7816825aff33ecbc9717504360bcf514e5');
INSERT INTO "pact_events" VALUES(4,1,'plan/e355eec8522c5eda',3,0,'plan.approved','2026-12-25T14:41:18.576637+00:00','c15aa2f758f98836cc3e6a1b3f75af7816825aff33ecbc9717504360bcf514e5','{"plan_hash":"c756361213990ccfeeb1d9ed23d613de065af0b0c4e0e818d83eee5493e7e4e4","basis":"27d6516b3cec9fc53e13e6a81f6938112efdc0cca988acba346c0fa57c963203","by":"person:ada","expires":"2026-12-25T14:56:18.576271Z"}','bbf842605b82b755f483aae23894408c35a4876298d561d124f49c08b6b5d3f3');
INSERT INTO "pact_events" VALUES(5,1,'plan/e355eec8522c5eda',4,0,'commit.began','2026-12-25T14:41:18.612700+00:00','bbf842605b82b755f483aae23894408c35a4876298d561d124f49c08b6b5d3f3','{"plan_hash":"c756361213990ccfeeb1d9ed23d613de065af0b0c4e0e818d83eee5493e7e4e4","basis":"27d6516b3cec9fc53e13e6a81f6938112efdc0cca988acba346c0fa57c963203"}','bd0364cbda65f5598d7644ad9b3fa0baa42e681757f48c4cee4a944acd65ddc0');
INSERT INTO "pact_events" VALUES(6,1,'plan/e355eec8522c5eda',5,0,'commit.applied','2026-12-25T14:41:18.612700+00:00','bd0364cbda65f5598d7644ad9b3fa0baa42e681757f48c4cee4a944acd65ddc0','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','b7d872ffef0b3d934b6b706ccc0a208923d8224d1f6632d7c4a88a0b5baf69ba');
INSERT INTO "pact_events" VALUES(7,1,'plan/e355eec8522c5eda',6,0,'commit.finished','2026-12-25T14:41:18.612700+00:00','b7d872ffef0b3d934b6b706ccc0a208923d8224d1f6632d7c4a88a0b5baf69ba','{}','3c3281012d709d2af3ed21554e8b105e8001a8a9ff7be9fa5302dbda9333994e');
INSERT INTO "pact_events" VALUES(8,1,'plan/e355eec8522c5eda',7,0,'commit.read_back','2026-12-25T14:41:18.624917+00:00','3c3281012d709d2af3ed21554e8b105e8001a8a9ff7be9fa5302dbda9333994e','{"mismatches":[]}','23213348f8ce271985187f98d4714a519a231d891f1427331b8b67f25d1c88c0');
INSERT INTO "pact_events" VALUES(9,1,'plan/e355eec8522c5eda',8,0,'plan.receipt','2026-12-25T14:41:18.627609+00:00','23213348f8ce271985187f98d4714a519a231d891f1427331b8b67f25d1c88c0','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi9lMzU1ZWVjODUyMmM1ZWRhIiwiZGlnZXN0Ijp7InNoYTI1NiI6ImM3NTYzNjEyMTM5OTBjY2ZlZWIxZDllZDIzZDYxM2RlMDY1YWYwYjBjNGUwZTgxOGQ4M2VlZTU0OTNlN2U0ZTQifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuL2UzNTVlZWM4NTIyYzVlZGEiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vZTM1NWVlYzg1MjJjNWVkYSI6eyJzZXEiOjcsImhhc2giOiIyMzIxMzM0OGY4Y2UyNzE5ODUxODdmOThkNDcxNGE1MTlhMjMxZDg5MWYxNDI3MzMxYjhiNjdmMjVkMWM4OGMwIiwiZXBvY2giOjB9fSwicGxhbiI6ImUzNTVlZWM4NTIyYzVlZGEiLCJwbGFuX2hhc2giOiJjNzU2MzYxMjEzOTkwY2NmZWViMWQ5ZWQyM2Q2MTNkZTA2NWFmMGIwYzRlMGU4MThkODNlZWU1NDkzZTdlNGU0Iiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0yNVQxNDo0MToxOC42MTI3MDBaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"zOAGYqT9j1dwjqkDReGuV8AOWAjQbaQ+JfnkyECIPAZjDz+JASNP4ukOZZ+YbK1xn3rOldNhRPwCL9Dav2w+AA=="}]}}','54719d79c336956beb4e6419fcb65a65f052a963cdcfc952f03fa51eb5cbf569');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(1);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','e355eec8522c5eda','e355eec8522c5eda');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('e355eec8522c5eda-000000','2026-12-25T14:41:18.610771+00:00','{"id":"e355eec8522c5eda-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, sealed TEXT
        );
INSERT INTO "pact_plans" VALUES('e355eec8522c5eda','agent:tidy-bot','archive_notes','read_back','2026-12-25T14:41:18.516669+00:00','gAAAAABrLoCOJF8L-6e1-RfGRwTCilNQ6q5g6Y7NUoKO9B9JSdoahwf-QrbkKRDtX_D1JCDABy7JR9N7Ijl_GYzBldH1eeYOxq_3NA2FWwoYLFUT8OMGHVoMKzKgi5boaf4ZWI9W6ncothexPZp48UKNvfy8nUHkDfj63e-8JX3hopzwngexbwDnVg0DELfWuQj6FsknbpsqRdSWTV-1CV_LlUtlyxZao3zjMdwXL_stLfn_aEY4G1r281hjYQCEHoSg4H5vOz2biQBwLyrSG_J8AMA2zdREaraELR1XFHzCvLrsP6xquki-V8wXvRAALL5Lf3032Mb94gE2t3Rb5KUyxjKnJqqy_RjOybDDH3QP3jGOXH_aibVjX_IyH7z4e4XgYR7GNSSnHF2Jp6zBPUjSOZBfRq__IkvAqcLb45hTTG7X_gBGo3tlErap3_7EIxeQ6DejK55zz20oWHZx79u_Ow7-PEr20d-MaOR8Sxxcnr8-xaIhYSl1BkS2Kw8PtQoe3nSEG8_z-Cj0t0mLRnJFvZlj26PtwsofX55OptCoLfa-FTvQg9ogveFakeeDAA1fDPchpF_GeZIvbygyoqWATBgYYF0Z-jwbrdbhsF9k1xRNCXVL0bSvMJWUyPfZPHkSIx4ZOT9hB52NfpAV22dfJ8g2DqZU0HpjOvxpbS28bYJCu2XC9OrXGDUHgLxHxcJux9dM6lLv33g_J7OD7m-tP1PSOpHOrPUo49vb36d3fSLxVLjiTHhtd5_XKBVSzki97ZeTwwDUgbkGGdxLJzVEXgIdiS5WrWBQ9SfDfu0KM7yMGCXPfbvZLvjQkTu4W4B3__6ne4yiBmQw7yKzJahsHbFYqHdgk6tGvVv00y9lqfibnVMMCrJDGuqBVt_RgH4E6yiFfQWe4C2hW0DmfFztwFq92ypAzPBZr_TBd44s4oEVVrhbg48OyrMHoTSqQLur_6gqoGfUhGhW9gegYg6L0phSORnWGCOegkaFbm5IHGjLE76K5Rk=');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'b4eeeaa863e22909a4161d3c2f645b17e8ce699dc5fa25f02a4dff3d7ac6089f',0);
INSERT INTO "pact_streams" VALUES('plan/e355eec8522c5eda',8,'54719d79c336956beb4e6419fcb65a65f052a963cdcfc952f03fa51eb5cbf569',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
COMMIT;
