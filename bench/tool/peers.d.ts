// The peers are downloaded only when a benchmark runs, so their types are not at hand.
declare module "@antithesishq/bombadil/*";
declare const gremlins: any;
